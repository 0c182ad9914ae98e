# A one-line edit that changes several resources alike still shows a diff in its 20 lines.
. "$(dirname "$0")/../lib.sh"

repo; app "['a', 'b', 'c', 'd'].each |\$site| { file { \"/etc/\${site}\": content => template('profile/site.erb') } }"
put site/profile/templates/site.erb 'log <%= @site %> info'; base
put site/profile/templates/site.erb 'log <%= @site %> debug'; run check
shows 'the diff' '+log a debug'
holds 'the room' test "$(wc -l < "$T/out")" -le 20
