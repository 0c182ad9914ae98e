class cases::bad_config_line {
  file_line { 'bind': # want ordering/config-before-package
    path => '/etc/redis/redis.conf',
    line => 'bind 0.0.0.0',
  }
  package { 'redis-server': ensure => installed }
}
