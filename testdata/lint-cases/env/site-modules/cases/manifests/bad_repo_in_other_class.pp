class cases::bad_repo_in_other_class {
  include cases::bad_repo_in_other_class::repo
  package { 'kibana': require => Class['cases::bad_repo_in_other_class::repo'] } # want ordering/repo-after-package
}
