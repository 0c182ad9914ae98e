cases::bad_type_struct::h:
  web:
    port: 70000 # want hiera/type-mismatch
