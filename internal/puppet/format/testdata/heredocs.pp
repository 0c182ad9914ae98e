file { '/a': content=>@("A"), mode => '0644',
    one  ${ b }   
	two
    | A
owner=>@(B)
  three
  B
,group=>root}
$b = [@(C), @(D),
c
C
d
D
1]
$c = { 'a' => "x  
  y", 'bb' => 'z' }
$d = @(E)
e
E