class cases::bad_repo_in_other_class::repo {
  include apt
  apt::source { 'elastic-8.x': location => 'https://artifacts.example.com/8.x/apt', release => 'stable' }
}
