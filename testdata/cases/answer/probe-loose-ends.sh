# With no facts, an edit is answered though the probe lacks the other end of a relationship, or the name of the template.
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
