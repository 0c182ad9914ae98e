# A change is filed under the edit that makes it, also where edited keys are neighbours or an edit reaches only some nodes.
. "$(dirname "$0")/../lib.sh"

repo; put manifests/site.pp 'node default { include profile::app, profile::cache }'
app "file { lookup('mounts', undef, undef, []): }"
put site/profile/manifests/cache.pp "class profile::cache { if lookup('resolver', undef, undef, true) { package { 'unbound': } } }"
put data/common.yaml 'other: 1'; base
put data/common.yaml "other: 1
alpha: 1
mounts: [/srv/space]
resolver: false"; check
expect 'each of some neighbours' '[.changes[] | [.resource, .cause.key]] == [["File[/srv/space]", "mounts"], ["Package[unbound]", "resolver"]]'

repo; app "\$tools = ['nano']
notice(lookup('profile::app::note', undef, undef, ''))
package { \$tools: }"; base
app "\$tools = []
notice(lookup('profile::app::note', undef, undef, ''))
package { \$tools: }"
put data/nodes/web01.example.com.yaml 'profile::app::note: profile app nano'; git add -A; check
expect 'not an edit that only one of the nodes reads' '[.changes[] | [.cause.file, .other_causes]] == [["site/profile/manifests/app.pp", null]]'

repo; put manifests/site.pp 'node default { include profile::app, profile::cache }'
both() { app "file { '/a': $1 }"; put site/profile/manifests/cache.pp "class profile::cache { file { '/b': $1 } }"; }
both "owner => 'root'"; base
both "owner => 'www'"; check
expect 'not the like edit of another resource' '[.changes[].other_causes] == [null, null]'
both 'ensure => absent'; run check --facts ../facts
hides 'nothing stays of what is destroyed' 'stays as it is'
