class cases::bad_repo_in_data {
  include apt
  package { 'influxdb2': } # want ordering/repo-after-package
}
