# A web server, which offers itself to the load balancer.
class profile::web (
  Profile::Port $port,
  Array[String] $tls_protocols,
) {
  package { 'nginx':
    ensure => installed,
  }

  file { '/etc/nginx/nginx.conf':
    content => epp('profile/nginx.conf.epp', { 'port' => $port, 'tls_protocols' => $tls_protocols }),
    require => Package['nginx'],
    notify  => Service['nginx'],
  }

  service { 'nginx':
    ensure => running,
    enable => true,
  }

  @@profile::backend { $trusted['certname']:
    address => $facts['networking']['ip'],
    port    => $port,
  }
}
