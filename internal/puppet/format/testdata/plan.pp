plan a::b(TargetSpec $t){
$r=apply($t,_catch_errors=>true){
file{'/a':}
}
return $r
}
