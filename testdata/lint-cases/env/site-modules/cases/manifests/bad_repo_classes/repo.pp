class cases::bad_repo_classes::repo {
  include apt
  apt::source { 'hashicorp': location => 'https://apt.releases.example.com', repos => 'main' }
}
