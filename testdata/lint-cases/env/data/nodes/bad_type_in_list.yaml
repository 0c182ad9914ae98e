cases::bad_type_in_list::dns:
  - 10.0.0.1
  - 10.0.0.2
  - 10.0.0.3
  - 10.0.0.4
  - dns.example.com # want hiera/type-mismatch
