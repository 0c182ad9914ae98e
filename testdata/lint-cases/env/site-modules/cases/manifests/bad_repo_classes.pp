class cases::bad_repo_classes {
  contain cases::bad_repo_classes::repo, cases::bad_repo_classes::install
}
