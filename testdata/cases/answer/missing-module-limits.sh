# Nothing is stated that only a module which is not installed could confirm.
. "$(dirname "$0")/../lib.sh"

repo; put Puppetfile "mod 'puppetlabs-stdlib', '9.6.0'
mod 'example-proxy', '1.0.0'"
app "package { ['git', 'nano']: }"; base
app "ensure_packages(['git'])"; run check --format json
expect 'a package that moves into a call' '[.changes[] | select(.action == "removed") | [.resource, .may_stay]] == [["Package[nano]", null]]'
app "package { 'git': } include proxy"; run check --format json
expect 'a package that a new class may declare' '[.changes[] | select(.action == "removed") | .may_stay] == [true]'

app "ensure_packages('a') notify { 'between': } ensure_packages('b')"; commit
app "notify { 'between': } ensure_packages('b')"; run check --base HEAD --format json
expect 'calls have no place in the order' '(.changes | length) == 1 and (.order_changes // []) == []'

data() { put data/common.yaml "{proxy::motto: $1, proxy::port: $1, proxy::tls::port: $1}"; }
app "include proxy notify { 'motto': message => lookup('proxy::motto') }"; data 1; commit
data 2; run check --base HEAD --format json
expect "the repo's own key is no parameter" '[.changes[] | select(.resource == "Class[Proxy]") | .variants[].parameters[].name] == ["port", "proxy::tls::port"]'

app "include proxy"; commit
app "include proxy Package['proxy'] ~> Service['proxy']"; run check --base HEAD --format json
expect 'an arrow between two resources of the module' '[.changes[].resource | startswith("Function[~> in ")] == [true]'
