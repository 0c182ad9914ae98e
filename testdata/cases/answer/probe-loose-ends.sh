# With no facts, an edit is answered though the probe lacks the other end of a relationship, the name of a template, or a fact.
. "$(dirname "$0")/../lib.sh"

repo; put manifests/site.pp '# A classifier assigns the classes.'
app "file { '/etc/app.conf': content => template(\"profile/\${flavour}.erb\") }" 'String $flavour'
put site/profile/templates/small.erb 'workers 2'; base

app "file { '/etc/app.conf': content => template(\"profile/\${flavour}.erb\"), notify => Service['app'] }" 'String $flavour'
run check --format json
expect 'a relationship to a resource from elsewhere' '$status == 0 and [.changes[].variants[].parameters[].name] == ["notify"]'
shows 'it may be declared nowhere' 'names a resource that is not declared here'

git checkout -q .; put site/profile/templates/small.erb 'workers 4'; run check --format json
expect 'a template with a computed name' '.changes | tostring | test("workers 4")'

repo; app "if \$facts['kernel'] == 'Plan9' { package { 'acme': ensure => '1' } }"; base
sed -i "s/'1'/'2'/" site/profile/manifests/app.pp; run check --format json
expect 'a branch that no stand-in takes' '[.changes[] | [.resource, .probes]] == [["Package[acme]", ["profile::app with any facts"]]]'

repo; put site/profile/templates/rack.erb "<%= @facts['rack']['row'] %>"; base
app "notify { 'app': } file { '/etc/rack': content => template('profile/rack.erb') }"; run check --format json
expect 'a template that fails for want of a fact' '$status == 0 and [.changes[].resource] == ["File[/etc/rack]"]'
