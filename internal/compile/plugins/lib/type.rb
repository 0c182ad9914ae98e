# The language in which custom resource types are declared, and as much of a resource as their
# validate, munge, defaultto and autorequire blocks need. There are no providers.
module Puppet
  class Parameter
    class << self
      attr_accessor :name, :required_features
      # Both are nil until an attribute limits its values.
      attr_reader :allowed, :patterns

      def to_s = "Puppet::Parameter::#{name.to_s.capitalize}"
      def desc(_text) = nil
      def nodefault = defaultto(nil)
      def isrequired = nil
      def isnamevar = @namevar = true
      def isnamevar? = @namevar
      def sensitive(*) = nil
      def validate(&block) = define_method(:unsafe_validate, &block)
      def munge(&block) = define_method(:unsafe_munge, &block)
      def unmunge(&block) = define_method(:unmunge, &block)
      def newvalues(*names) = names.each { |name| newvalue(name) }
      def aliasvalue(name, other) = (@allowed ||= {})[name.to_s] = other.to_s.to_sym
      def newvalue(name, _options = nil) = name.is_a?(Regexp) ? (@patterns ||= []) << name : aliasvalue(name, name)

      def defaultto(value = nil, &block)
        block ? define_method(:default, &block) : define_method(:default) { value }
      end
    end

    include Puppet::Sandbox::Reporting
    include Puppet::Util

    attr_reader :resource

    def initialize(resource)
      @resource = resource
    end

    def name = self.class.name
    def provider = Puppet::Sandbox.provider
    def respond_to?(method, _all = false) = Puppet::Sandbox.defines?(self.class, method) || Object.new.respond_to?(method)
    def value = @value.nil? ? nil : unmunge(@value)
    def unmunge(value) = value
    def munge(value) = unsafe_munge(value)
    def validate(value) = unsafe_validate(value)
    def unsafe_munge(value) = self.class.allowed&.[](value.to_s) || value

    def value=(value)
      validate(value)
      @value = munge(value)
    end

    def unsafe_validate(value)
      names = self.class.allowed
      patterns = self.class.patterns
      return unless names || patterns
      return if names&.key?(value.to_s) || patterns&.any? { |pattern| pattern.match?(value.to_s) }

      raise ArgumentError, "Invalid value #{value.inspect}. Valid values are #{(names.to_h.keys + patterns.to_a.map(&:inspect)).join(', ')}"
    end

    # Takes a value that cannot be worked out.
    def assume(unknown)
      @value = unknown
      @should = @shouldorig = [unknown]
    end

    # Checks values as an attribute does, for code that is no attribute.
    class ValueCollection
      def initialize = @attribute = Class.new(Parameter)
      def newvalues(*names) = @attribute.newvalues(*names)
      def validate(value) = @attribute.new(nil).unsafe_validate(value)
    end

    module Coercion
      def unsafe_munge(value)
        return true if %w[true yes].include?(value.to_s.downcase)
        return false if %w[false no].include?(value.to_s.downcase)

        raise ArgumentError, 'expected a boolean value'
      end

      def unsafe_validate(_value) = nil
    end

    class Boolean < Parameter
      include Coercion
    end

    class Path < Parameter
      def self.accept_arrays(_accept = true) = nil

      def unsafe_validate(paths)
        Array(paths).each { |path| raise ArgumentError, "#{name} must be a fully qualified path" unless Puppet::Util.absolute_path?(path) }
      end
    end
  end

  class Property < Parameter
    class << self
      attr_accessor :array_matching, :unmanaged, :idempotent
    end

    attr_reader :shouldorig

    def value = should
    def match_all? = self.class.array_matching.to_s == 'all'

    def value=(values)
      self.should = values
    end

    def should=(values)
      @shouldorig = values.is_a?(Array) ? values : [values]
      @shouldorig.each { |item| validate(item) }
      @should = @shouldorig.map { |item| munge(item) }
    end

    def should
      return unless @should

      match_all? ? @should.map { |item| unmunge(item) } : unmunge(@should.first)
    end

    class Boolean < Property
      include Parameter::Coercion
    end

    class Ensure < Property
      def self.defaultvalues
        newvalues(:present, :absent)
        defaultto { :present if resource.managed? }
      end
    end

    # What these should be depends on what the node has, so they can be set but not read.
    class List < Property
      def should = Puppet::Sandbox.give_up
    end

    class OrderedList < List; end
    class KeyValue < List; end
  end

  class Type
    include Puppet::Sandbox::Reporting
    include Puppet::Util

    RELATIONSHIPS = %i[require subscribe before notify].freeze

    module File
      class Owner < Property; end

      class Group < Property
        def unsafe_validate(value) = Puppet::Sandbox.validate_as_file('group', value)
      end

      class Mode < Property
        def unsafe_validate(value) = Puppet::Sandbox.validate_as_file('mode', value)
      end
    end

    class << self
      # A simple type is one of the Resource API, which has no provider attribute.
      attr_accessor :name, :self_refresh, :doc, :depthfirst, :simple

      def newtype(name, options = {}, &body)
        type = Class.new(Puppet::Type)
        type.name = name.to_sym
        type.self_refresh = options[:self_refresh]
        Puppet::Sandbox.declare(type)
        type.class_eval(&body) if body
        type
      end

      def type(name) = Puppet::Sandbox.type(name)
      def to_s = "Puppet::Type::#{name.to_s.capitalize}"
      def attributes = @attributes ||= {}
      def automatic = @automatic ||= []
      def isomorphic? = @isomorphic != false
      def key_attributes = @key_attributes ||= attributes.select { |name, kind| !(kind <= Property) && (kind.isnamevar? || name == :name) }.keys
      def nameless? = !@partial && !simple && key_attributes.empty?
      def validproperties = attributes.select { |_, kind| kind <= Property }.keys
      def parameters = attributes.keys - validproperties
      def allattrs = key_attributes | validproperties | parameters
      def attrclass(name) = attributes[name]
      def validattr?(name) = attributes.key?(name.to_sym)
      def newparam(name, options = {}, &body) = add(name, Parameter, options, body)
      def newproperty(name, options = {}, &body) = add(name, Property, options, body)
      def validate(&block) = define_method(:validate_resource, &block)

      def ensurable(&body)
        body ? newproperty(:ensure, parent: Property::Ensure, &body) : newproperty(:ensure, parent: Property::Ensure) { defaultvalues }
      end

      %i[desc feature apply_to_all apply_to_device apply_to_host].each { |name| define_method(name) { |*| nil } }

      RELATIONSHIPS.each_with_index do |relationship, how|
        define_method("auto#{relationship}") do |type, &block|
          automatic.reject! { |earlier| earlier[0] == how && earlier[1] == type.to_s }
          automatic << [how, type.to_s, block]
        end
      end

      private

      def add(name, base, options, body)
        kind = Class.new(options[:parent] || base)
        kind.name = name.to_sym
        kind.required_features = options[:required_features]
        kind.array_matching = options[:array_matching] if kind <= Property
        kind.isnamevar if options[:namevar]
        define_method("#{name}?") { [true, :true].include?(self[name]) } if options[:boolean]
        attributes[kind.name] = kind
        @key_attributes = nil
        # A body that cannot be run still declares the attribute, of which nothing more is known.
        return kind if body.nil? || Puppet::Sandbox.attempt { kind.class_eval(&body) }

        @partial = true
        kind.defaultto { Puppet::Sandbox.give_up }
        kind.validate { |_| Puppet::Sandbox.give_up }
        kind
      end
    end

    attr_reader :title, :parameters, :original_parameters

    # Sets the resource up, before any attribute is set.
    def start(title, written)
      @title = title
      @original_parameters = written
      @parameters = {}
      self
    end

    def type = self.class.name
    def name = self[:name]
    def ref = "#{type.to_s.capitalize}[#{title}]"
    def to_s = ref
    def catalog = Puppet::Sandbox
    def parameter(name) = @parameters[name.to_sym]
    def property(name) = parameter(name).is_a?(Property) ? parameter(name) : nil
    def should(name) = property(name)&.should
    def value(name) = self[name]
    def managed? = @parameters.values.any? { |attribute| attribute.is_a?(Property) && attribute.should }
    def validate_resource = nil
    def assume(name, unknown) = attribute(name).assume(unknown)
    def assume_provider(name) = (@parameters[:provider] = Parameter.new(self)).assume(name)
    def delete(name) = @parameters.delete(name.to_sym)

    def [](name)
      name = canonical(name)
      self.class.validattr?(name) || name == :provider ? @parameters[name]&.value : @original_parameters[name]
    end

    def []=(name, value)
      attribute(canonical(name)).value = value
    end

    def set_default(name)
      return if @parameters.key?(name)

      default = attribute(name).default
      # Puppet drops a default of false too.
      default ? self[name] = default : delete(name)
    end

    # Gives the titles that one of the automatic blocks names.
    def related(index)
      [instance_eval(&self.class.automatic[index][2])].flatten.compact.map { |other| other.is_a?(Puppet::Sandbox::Resource) ? other.title : other.to_s }
    end

    # Gives the attributes that the title patterns find, or nil if none matches.
    def self.parse_title(title)
      pattern, fields = title_patterns.find { |candidate, _| candidate.match?(title) }
      return unless pattern

      fields.zip(pattern.match(title).captures).to_h { |(name, convert), text| [name.to_s, convert ? convert.call(text) : text] }
    end

    private

    # The resource is complete by the time that a type's own initialize calls this.
    def initialize(*) = nil

    # A name that the type does not declare may be a metaparameter.
    def attribute(name) = @parameters[name] ||= self.class.attributes.fetch(name) { Puppet::Sandbox.give_up }.new(self)

    def canonical(name)
      name = name.to_sym
      return name unless name == :name

      keys = self.class.key_attributes
      keys.size == 1 ? keys.first : :name
    end
  end

  module ResourceApi
    # The agent wraps the value of a Sensitive attribute itself, and a symbol is the type's own default.
    def self.check(type, value)
      return if value.is_a?(Symbol) || type.include?('Sensitive') || Puppet::Pops::Types::TypeParser.singleton.parse(type).instance?(value)

      raise ArgumentError, "expects a value of type #{type}"
    end

    def self.register_type(definition)
      Puppet::Type.newtype(definition[:name]) do
        definition[:attributes].each do |name, options|
          # Reading the type now puts its aliases in the trace of each node that has such a resource.
          Puppet::Sandbox.attempt { Puppet::Pops::Types::TypeParser.singleton.parse(options[:type]) }
          behaviour = (options[:behaviour] || options[:behavior])&.to_sym
          parameter = %i[namevar parameter].include?(behaviour)
          namevar = behaviour == :namevar
          send(parameter ? :newparam : :newproperty, name, { namevar: namevar, array_matching: options[:type].include?('Array') ? :all : :first }) do
            defaultto(options[:default]) if options.key?(:default) && behaviour != :read_only
            define_method(:value=) do |value|
              raise ArgumentError, 'it is read-only' if behaviour == :read_only

              Puppet::ResourceApi.check(options[:type], value)
              super(value)
            end
          end
        end
        self.simple = true
        if definition[:title_patterns]
          patterns = definition[:title_patterns].map { |entry| [entry[:pattern], entry[:pattern].names.map { |name| [name] }] }
          define_singleton_method(:title_patterns) { patterns }
        end
        Type::RELATIONSHIPS.each do |relationship|
          definition["auto#{relationship}".to_sym]&.each do |type, titles|
            send("auto#{relationship}", type.downcase) { [titles].flatten.map { |title| title.start_with?('$') ? self[title[1..]] : title } }
          end
        end
      end
    end
  end
end
