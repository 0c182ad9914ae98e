$a = [ 1,2 , ]
$b = [ 'tar', '-c',
'-f', $file ]
$c = {
  a => 1
, bb => { c => 2, }
, 'é' => [{
d => 1 }, {
e => 2 }]
}
$d = merge($a, {
'b' => $c +
$d
  }
)
$e = f(
a => 1,
bb => 2)
$f = $a.f(
1
)
$g = [
a => 1,
bb => 2]
file { '/a':
content => epp('a', b => 1),
tag => [
a => 1,
bb => 2,
],
}
