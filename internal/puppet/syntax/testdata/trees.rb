# Reads a JSON list of {"template": bool, "plan": bool, "hex": source} and writes, for each, the tree that real
# Puppet parses in the notation of reference_test.go, or "refused".
require 'json'
require 'puppet'
Puppet.initialize_settings
Puppet[:strict] = :error
M = Puppet::Pops::Model

def node(type, text = '', flag = false, children = [])
  quoted = text.b.gsub(/[^!-~]|[%()]/n) { |byte| format('%%%02X', byte.ord) }
  "(#{[type + (flag ? '!' : ''), quoted, *children.compact].reject(&:empty?).join(' ')})"
end

def trees(list) = list.compact.map { |o| tree(o) }

def branch(type, *children) = node(type, '', false, trees(children))

def block(o)
  statements = o.is_a?(M::BlockExpression) ? o.statements : [o]
  branch('Block', *statements.reject { |s| s.is_a?(M::Nop) })
end

def call(o)
  f = o.functor_expr
  name, first = case f
                when M::QualifiedName then [f.value, nil]
                when M::NamedAccessExpression then [f.right_expr.value, f.left_expr]
                else ['new', f]
                end
  node('Call', name.delete_prefix('::'), false, trees([first, *o.arguments, o.lambda]))
end

def conditional(o)
  otherwise = block(o.else_expr)
  node('If', '', o.is_a?(M::UnlessExpression), [tree(o.test), block(o.then_expr), otherwise])
end

def binary(o, operator) = node('Binary', operator, false, trees([o.left_expr, o.right_expr]))

def definition(type, o, name, returns = nil)
  node(type, name, false, trees([*o.parameters, returns]) << block(o.body))
end

def tree(o)
  case o
  when M::ParenthesizedExpression, M::TextExpression then tree(o.expr)
  when M::LiteralUndef then node('Undef')
  when M::LiteralDefault then node('Default')
  when M::LiteralBoolean then node('Bool', '', o.value)
  when M::LiteralInteger then node('Int', o.value.to_s)
  when M::LiteralFloat then node('Float', [o.value].pack('G').unpack1('H*'))
  when M::RenderStringExpression then node('Text', o.value)
  when M::LiteralString then node('String', o.value)
  when M::LiteralRegularExpression then node('Regex', o.value.source)
  when M::QualifiedReference then node('TypeName', o.cased_value)
  when M::QualifiedName then node('Name', o.value)
  when M::VariableExpression then node('Variable', o.expr.value.to_s)
  when M::ConcatenatedString then branch('Interpolation', *o.segments.reject { |s| s.is_a?(M::LiteralString) && s.value.empty? })
  when M::HeredocExpression then o.syntax.empty? ? tree(o.text_expr) : node('Heredoc', o.syntax, false, [tree(o.text_expr)])
  when M::LiteralList then branch('Array', *o.values)
  when M::LiteralHash then branch('Hash', *o.entries)
  when M::KeyedEntry then branch('Entry', o.key, o.value)
  when M::SelectorEntry then branch('Entry', o.matching_expr, o.value_expr)
  when M::RenderExpression then branch('Render', o.expr)
  when M::NotExpression then node('Unary', '!', false, [tree(o.expr)])
  when M::UnaryMinusExpression then node('Unary', '-', false, [tree(o.expr)])
  when M::UnfoldExpression then node('Unary', '*', false, [tree(o.expr)])
  when M::AssignmentExpression then branch('Assignment', o.left_expr, o.right_expr)
  when M::RelationshipExpression then node('Relationship', o.operator, false, trees([o.left_expr, o.right_expr]))
  when M::AndExpression then binary(o, 'and')
  when M::OrExpression then binary(o, 'or')
  when M::InExpression then binary(o, 'in')
  when M::BinaryExpression then binary(o, o.operator)
  when M::AccessExpression then branch('Access', o.left_expr, *o.keys)
  when M::CallExpression then call(o)
  when M::LambdaExpression then definition('Lambda', o, '', o.return_type)
  when M::Parameter then node('Param', (o.captures_rest ? '*' : '') + o.name, !o.value.nil?, trees([o.type_expr, o.value]))
  when M::IfExpression then conditional(o)
  when M::CaseExpression then branch('Case', o.test, *o.options)
  when M::CaseOption then node('CaseOption', '', false, trees(o.values) << block(o.then_expr))
  when M::SelectorExpression then branch('Selector', o.left_expr, *o.selectors)
  when M::ResourceExpression then node('Resource', %w[regular virtual exported].index(o.form).to_s, false, trees([o.type_name, *o.bodies]))
  when M::ResourceBody then branch('ResourceBody', o.title, *o.operations)
  when M::AttributeOperation then node('Attribute', o.attribute_name, o.operator == '+>', [tree(o.value_expr)])
  when M::AttributesOperation then node('Attribute', '*', false, [tree(o.expr)])
  when M::ResourceDefaultsExpression then branch('ResourceDefaults', o.type_ref, *o.operations)
  when M::ResourceOverrideExpression then branch('ResourceOverride', o.resources, *o.operations)
  when M::CollectExpression then node('Collector', '', o.query.is_a?(M::ExportedQuery), trees([o.type_expr, o.query.expr, *o.operations].reject { |e| e.is_a?(M::Nop) }))
  when M::HostClassDefinition then definition('Class', o, "#{o.name} #{o.parent_class&.delete_prefix('::')}")
  when M::ResourceTypeDefinition then definition('Define', o, o.name)
  when M::PlanDefinition then definition('Plan', o, o.name)
  when M::FunctionDefinition then definition('Function', o, o.name, o.return_type)
  when M::ApplyExpression then node('Call', 'apply', false, trees(o.arguments) << node('Lambda', '', false, [block(o.body)]))
  when M::NodeDefinition then node('NodeDefinition', '', false, trees(o.host_matches) << block(o.body))
  when M::TypeAlias then node('TypeAlias', o.name, false, [tree(o.type_expr)])
  else node(o.class.name)
  end
end

def parse(source)
  Puppet[:tasks] = source['plan']
  parsers = Puppet::Pops::Parser::EvaluatingParser
  parser = source['template'] ? parsers::EvaluatingEppParser.new : parsers.new
  parser.parse_string([source['hex']].pack('H*').force_encoding('UTF-8')).body
rescue StandardError
  :refused
end

def file(source)
  body = parse(source)
  return 'refused' if body == :refused
  return block(body) unless source['template']

  (trees(body.parameters) << block(body.body.body)).join(' ')
end

Puppet.override(loaders: Puppet::Pops::Loaders.new(Puppet::Node::Environment.create(:test, []))) do
  puts JSON.generate(JSON.parse($stdin.read).map { |source| file(source) })
end
