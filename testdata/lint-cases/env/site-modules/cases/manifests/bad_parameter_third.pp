class cases::bad_parameter_third {
  include apt
}
