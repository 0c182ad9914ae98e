# What cache_param gives a function: a hash for each object, kept for one compile.
class Puppet::Pops::Adapters::ObjectIdCacheAdapter
  def retrieve(owner)
    @hashes ||= {}
    @hashes[owner] ||= {}
  end
end
