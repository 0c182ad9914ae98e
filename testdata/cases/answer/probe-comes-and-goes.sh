# With no facts, a class or node block that comes or goes is answered by what it brings, and a repair is named as one.
. "$(dirname "$0")/../lib.sh"

repo; base
put site/profile/manifests/cache.pp "class profile::cache { package { 'redis': } }"; git add -A; run check --format json
expect 'a new class' '[.changes[].resource] == ["Package[redis]"] and (.class_changes // []) == []'

site() { put manifests/site.pp "$1
node default { fail('Unknown node.') }"; run check --format json; }
gets() { echo "\$status == 0 and [.changes[] | [.resource, .action, .probes[0]]] == [[\"Notify[app]\", \"$1\", \"node $2 on Debian 12\"]]"; }
repo; site "node 'a', 'b' { include profile::app }"; base
site "node 'a', 'b', 'c' { include profile::app }"
expect 'a name joins a block' "$(gets added c)"
expect "Puppet's own classes are not gained" '[.class_changes[].class] == ["profile::app"]'
site "node 'a' { include profile::app }"
expect 'a name leaves a block' "$(gets removed b)"
site ''
expect 'a block goes' '[.changes[].action] == ["removed"]'
site "node 'a', 'b' { include profile::app"
expect 'a block that does not parse is not gone' '$status == 1 and .changes == []'

repo; site 'node /^(a|b)[12]$/ { include profile::app }'; base
site 'node /^(a|b|mail)[1]$|^[ab]2$/ { include profile::app }'
expect 'a name joins a pattern' "$(gets added mail1)"

repo; app "notify { 'app': message => 'a' loglevel => info }"; base
app "notify { 'app': message => 'a', loglevel => info }"; run check --format json
expect 'a syntax error is repaired' '$status == 0 and any(.probes[]; .outcome == "repaired")'
run check
shows 'the first sentence says so' 'repairs 1 probe'

repo; put site/profile/manifests/old.pp "class profile::old { notify { ['twice', 'twice']: } }"
put site/profile/manifests/odd.pp 'class profile::odd ($size = 1 / 0) {}'
put site/profile/manifests/twin.pp "class profile::twin { notify { 'app': } }"; base
added() { put site/profile/manifests/new.pp "class profile::new { include $1 }"; git add -A; run check --format json; }
added profile::old
expect 'a new class is not blamed for one that was broken' '$status == 0'
added profile::odd
expect 'nor for a default that fails' '$status == 0'
added 'profile::app, profile::twin'
expect 'it is for two sound ones that clash' '$status == 1'
