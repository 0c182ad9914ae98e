class cases::ok_notify_by_concat {
  package { 'haproxy': } -> concat { '/etc/haproxy/haproxy.cfg': } ~> service { 'haproxy': ensure => running }
  concat::fragment { 'a': target => '/etc/haproxy/haproxy.cfg', content => "global\n" }
}
