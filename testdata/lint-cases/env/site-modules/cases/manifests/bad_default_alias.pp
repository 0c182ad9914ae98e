class cases::bad_default_alias (Stdlib::Absolutepath $dir = undef) { # want undef/default-mismatch
  file { $dir: ensure => directory }
}
