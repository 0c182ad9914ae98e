class cases::bad_early_ensure_packages::a {
  stdlib::ensure_packages(['git'])
}
