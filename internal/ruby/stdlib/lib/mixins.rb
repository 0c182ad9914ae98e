module Forwardable
  def def_delegators(holder, *names) = names.each { |name| def_delegator(holder, name) }

  def def_delegator(holder, name, own_name = name)
    define_method(own_name) do |*args, &block|
      (holder.start_with?('@') ? instance_variable_get(holder) : send(holder)).send(name, *args, &block)
    end
  end
end

module Singleton
  def self.included(base) = base.define_singleton_method(:instance) { @instance ||= new }
end
