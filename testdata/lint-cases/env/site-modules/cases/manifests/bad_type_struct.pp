class cases::bad_type_struct (Hash[String, Struct[{ port => Stdlib::Port }]] $h = {}) {
}
