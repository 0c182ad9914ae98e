class a::b(String  $c=1,
    Optional[ Hash[String,Integer] ]$d=undef)
  inherits a
{

	include c,
d


	contain(e)

}
define a::c ($a,$b,) {}
function a::f (Integer *$n)>>Integer{ -$n[0]*2 }
type A::T=Struct[{a=>String,
Optional[bb]=>Enum['a','b']}]
node a.example.com,/^b/,
default{}
