# One web server, as the load balancer sees it.
define profile::backend (
  String        $address,
  Profile::Port $port,
) {
  file { "/etc/haproxy/conf.d/${title}.cfg":
    content => "  server ${title} ${address}:${port} check\n",
    require => Package['haproxy'],
    notify  => Service['haproxy'],
  }
}
