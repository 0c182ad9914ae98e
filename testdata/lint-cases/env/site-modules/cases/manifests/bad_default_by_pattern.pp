class cases::bad_default_by_pattern (Stdlib::Absolutepath $dir = 'var/log') { # want undef/default-mismatch
}
