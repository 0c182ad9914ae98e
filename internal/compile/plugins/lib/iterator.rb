# What Iterable.asserted_iterable returns. A break() in a lambda raises StopIteration, which ends each.
class Puppet::Pops::Types::Iterator
  include Enumerable

  def initialize(items, hash_style)
    @items = items
    @hash_style = hash_style
  end

  def hash_style? = @hash_style
  def size = @items.size
  def next = @items.empty? ? raise(StopIteration) : @items.shift

  def each
    loop { yield self.next }
    self
  end
end
