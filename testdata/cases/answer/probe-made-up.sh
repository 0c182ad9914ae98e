# A probe's failure is an error only if it rests on nothing made up: not on its name, on a system that the repo does not
# support, or on a default where the server has data that is not read here.
. "$(dirname "$0")/../lib.sh"

guard="if lookup('allowed', undef, undef, []) == [] { fail('Not allowed.') }"
repo; base
put manifests/site.pp "node default { $guard include profile::app }"; run check --format json
expect 'a default that the hierarchy confirms' '$status == 1'

repo; rm hiera.yaml; put data/common.yaml '{allowed: [web], profile::app::own: false}'
app "package { 'app': }" '$own = true'; base
put manifests/site.pp "node default { $guard include profile::app }"; run check --format json
expect 'a default where there is no hierarchy' '$status == 0'
git checkout -q .
app "package { 'app': } if \$own { package { 'app': } }" '$own = true'; run check --format json
expect 'the default of a parameter that unread data sets' '$status == 0'
app "package { 'app': } file { lookup('dir', undef, undef, 'relative'): }" '$own = true'; run check --format json
expect 'a default that the agent refuses' '$status == 0'
app "package { 'app': } package { 'app': }" '$own = true'; run check --format json
expect 'a duplicate that needs no data' '$status == 1'

site() { put manifests/site.pp "node /^([a-z]+)\\d/ { $1 }
node default { $2 }"; }
repo; site 'include profile::app' ''; base
site 'include profile::app' "fail('Unknown node.')"; run check --format json
expect 'a default block that turns strangers away' '$status == 0'
site 'include "profile::${1}"' ''; run check --format json
expect 'a class that is named after the node' '$status == 0'

repo; app "if \$facts['kernel'] == 'Linux' { package { 'app': } } else { package { 'other': } }"; base
app "if \$facts['kernel'] == 'Linux' { package { 'app': } } else { package { ['other', 'other']: } }"; run check --format json
expect 'a system that nothing suggests' '$status == 0'
app "if \$facts['kernel'] == 'Linux' { package { ['app', 'app']: } } else { package { 'other': } }"; run check --format json
expect 'the likeliest system' '$status == 1'

repo; put site/profile/manifests/login.pp 'define profile::login (String $password) {}'; base
app "profile::login { 'app': password => \$password }" 'Optional[String] $password = undef'; run check --format json
expect 'a parameter that a classifier may set' 'all(.probes[]; .outcome != "failed")'
