class cases::bad_notify_ini_setting {
  package { 'grafana': }
  ini_setting { 'port': path => '/etc/grafana/grafana.ini', section => 'server', setting => 'http_port', value => '1', require => Package['grafana'] } # want ordering/missing-notify
  service { 'grafana-server': ensure => running, require => Package['grafana'] }
}
