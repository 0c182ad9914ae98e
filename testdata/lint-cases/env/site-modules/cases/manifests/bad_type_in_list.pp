class cases::bad_type_in_list (Array[Stdlib::IP::Address] $dns) {
}
