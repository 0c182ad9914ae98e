if ! $a and
($b or $c)
{
notice(1); notice(2) }
elsif $d in['a'] { notice (3) }
# Otherwise.
else {
fail('a',
'b')
}
case $a{
'a','b':{ include a } 'c',
'd':
{
include c
}
default:{}
}
$b = $a?
{ 1=>2,
default=>3 }
$c = $a.filter|$k,$v|{$v}
.map | $k | {
$k
}
$d =
if $a {
1
} else { 2 }
unless (
$a
) { $e = [*$a, - 1] }
$f = $a.map |$b| {
$b
}
.flatten
.unique
