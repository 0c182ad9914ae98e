class cases::bad_type_of_third_party {
  include apt
}
