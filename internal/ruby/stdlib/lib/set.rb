class Set
  include Enumerable

  def self.[](*items) = new(items)

  def initialize(items = nil)
    @members = {}
    items&.each { |item| add(block_given? ? yield(item) : item) }
  end

  def add(item)
    @members[item] = true
    self
  end

  def delete(item)
    @members.delete(item)
    self
  end

  def merge(items)
    items.each { |item| add(item) }
    self
  end

  def subtract(items)
    items.each { |item| delete(item) }
    self
  end

  def each(&block)
    return to_a.each unless block

    to_a.each(&block)
    self
  end

  def add?(item) = include?(item) ? nil : add(item)
  def delete?(item) = include?(item) ? delete(item) : nil
  def clear = tap { @members.clear }
  def replace(items) = items.to_a.then { |kept| clear.merge(kept) }
  def map!(&block) = replace(map(&block))
  def delete_if(&block) = replace(reject(&block))
  def keep_if(&block) = replace(select(&block))
  def reject!(&block) = size == delete_if(&block).size ? nil : self
  def select!(&block) = size == keep_if(&block).size ? nil : self
  def flatten = Set.new(flat_map { |item| item.is_a?(Set) ? item.flatten.to_a : [item] })
  def classify(&block) = group_by(&block).transform_values(&:to_set)
  def freeze = @members.freeze && super
  def hash = map(&:hash).sum
  def include?(item) = @members.key?(item)
  def size = @members.size
  def empty? = @members.empty?
  def to_a = @members.keys
  def to_set(&block) = block ? Set.new(self, &block) : self
  def dup = Set.new(self)
  def join(separator = nil) = to_a.join(separator)
  def |(other) = dup.merge(other)
  def -(other) = dup.subtract(other)
  def &(other) = Set.new(other.is_a?(Set) && other.size > size ? to_a & other.to_a : other.select { |item| include?(item) })
  def ^(other) = (Set.new(other) | self) - (self & other)
  def subset?(other) = checked(other) && all? { |item| other.include?(item) }
  def superset?(other) = checked(other).subset?(self)
  def proper_subset?(other) = subset?(other) && size < other.size
  def proper_superset?(other) = checked(other).proper_subset?(self)
  def intersect?(other) = any? { |item| other.include?(item) }
  def disjoint?(other) = !intersect?(other)
  def ==(other) = other.is_a?(Set) && size == other.size && subset?(other)
  def inspect = "#<Set: {#{map(&:inspect).join(', ')}}>"

  alias << add
  alias member? include?
  alias === include?
  alias length size
  alias clone dup
  alias + |
  alias union |
  alias difference -
  alias intersection &
  alias <= subset?
  alias >= superset?
  alias < proper_subset?
  alias > proper_superset?
  alias to_s inspect
  alias eql? ==
  alias collect! map!
  alias filter! select!

  private

  def checked(other) = other.is_a?(Set) ? other : raise(ArgumentError, 'value must be a set')
end
