class OpenStruct
  def initialize(fields = nil)
    @table = fields.to_h.transform_keys(&:to_sym)
  end

  def [](name) = @table[name.to_sym]
  def dig(name, *rest) = @table.dig(name.to_sym, *rest)
  def to_h(&block) = @table.dup.to_h(&block)
  def dup = OpenStruct.new(@table)
  def each_pair(&block) = @table.each_pair(&block)
  def delete_field(name) = @table.delete(name.to_sym)
  def ==(other) = other.is_a?(OpenStruct) && to_h == other.to_h
  def inspect = "#<#{self.class}#{@table.map { |name, item| " #{name}=#{item.inspect}" }.join(',')}>"
  def respond_to?(name, *) = @table.key?(name.to_s.chomp('=').to_sym) || %i[to_h to_s each_pair dig []].include?(name.to_sym)

  def []=(name, item)
    @table[name.to_sym] = item
  end

  def method_missing(name, *args)
    return self[name.to_s.chop] = args[0] if name.end_with?('=')
    raise NoMethodError, "undefined method `#{name}' for #{inspect}" unless args.empty?

    @table[name]
  end

  alias to_s inspect
end
