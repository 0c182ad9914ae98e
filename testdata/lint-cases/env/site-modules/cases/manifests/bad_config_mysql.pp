class cases::bad_config_mysql {
  stdlib::ensure_packages(['mariadb-server'])
  file { '/etc/mysql/mariadb.conf.d/60-tuning.cnf': content => "[mysqld]\n" } # want ordering/config-before-package
}
