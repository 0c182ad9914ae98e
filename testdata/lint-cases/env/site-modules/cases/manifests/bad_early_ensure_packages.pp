class cases::bad_early_ensure_packages {
  include cases::bad_early_ensure_packages::a
  package { 'git': ensure => latest } # want ordering/evaluation-order
}
