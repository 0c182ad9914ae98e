class cases::bad_repo_classes::install {
  package { 'vault': } # want ordering/repo-after-package
}
