# @summary Serves the shop, and announces itself to the load balancer.
class shop::web (Integer $port, String $db_password) {
  @@haproxy::balancermember { $trusted['certname']:
    listening_service => 'shop',
    server_names      => $facts['networking']['hostname'],
    ipaddresses       => $facts['networking']['ip'],
    ports             => [$port],
  }

  @@host { "address of ${trusted['certname']}":
    name => $trusted['certname'],
    ip   => $facts['networking']['ip'],
    tag  => ['shop', 'addresses'],
  }

  file {
    'settings':
      path    => '/etc/shop.conf',
      content => "name = Café\nport = ${port}\nlogin = ${base64('encode', $db_password)}",
      tag     => ['zebra', 'aardvark'];
    '/etc/shop.secret':
      content => Sensitive("${db_password}\n");
    '/etc/shop.deferred':
      content => Deferred('join', [['port', $port], '=']);
    '/etc/shop.bin':
      content => Binary('AAEC/w==');
  }

  exec { 'migrate':
    command     => '/usr/bin/shop-migrate',
    refreshonly => true,
    subscribe   => [File['settings'], File['/etc/shop.secret']],
  }

  notify { 'values':
    message => [/^shop\d+$/, default, 1.0, Sensitive($db_password), { 'zz' => 1, 'b' => 2, 3 => 'three' }],
  }
}
