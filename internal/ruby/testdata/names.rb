# Prints names.txt: what the named core classes have once Puppet and the libraries that it always uses are loaded.
require 'puppet'
require 'puppet/pops'
require 'puppet/parser/compiler'
require 'puppet/parser/templatewrapper'
%w[json yaml set erb time].each { |library| require library }

methods_of = lambda do |mod|
  (mod.instance_methods(false) + mod.private_instance_methods(false).map { |name| ":#{name}" }).map(&:to_s).sort
end

ARGV.each do |name|
  mod = Object.const_get(name)
  # What libraries mix in counts as the class's own.
  own = ->(m) { m.ancestors.take_while { |a| a == m || !a.is_a?(Class) }.select { |a| a == m || !ARGV.include?(a.name) } }
  puts [name, *own[mod].flat_map(&methods_of).uniq].join(' ')
  puts ["#{name}.", *own[mod.singleton_class].flat_map(&methods_of).uniq].join(' ')
  puts ["#{name}::", *mod.constants(false).sort].join(' ')
end
