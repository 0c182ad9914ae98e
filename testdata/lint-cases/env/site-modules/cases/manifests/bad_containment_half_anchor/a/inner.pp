class cases::bad_containment_half_anchor::a::inner {
  package { 'rabbitmq-server': }
}
