class cases::bad_containment_half_anchor::b {
  exec { '/usr/sbin/rabbitmqctl add_vhost a': unless => '/bin/true' }
}
