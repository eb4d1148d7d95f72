//! A class's supertypes and signatures, from its class file or its source.

use anyhow::Result;
use cafebabe::{
    ClassAccessFlags, FieldAccessFlags, MethodAccessFlags, MethodInfo,
    attributes::AttributeData,
    descriptors::{FieldDescriptor, FieldType, ReturnDescriptor},
};

use super::ClassFile;
use crate::java::{Method, Node, simple_type};

pub const CONSTRUCTOR: &str = "<init>";

/// Types are binary names, with `[]` for arrays.
#[derive(Default)]
pub struct Outline {
    pub superclass: Option<String>,
    pub interfaces: Vec<String>,
    pub is_abstract: bool,
    pub methods: Vec<Member>,
    /// Names and types.
    pub fields: Vec<(String, String)>,
    /// The names of the fields that are static and final.
    pub constants: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Member {
    pub name: String,
    /// Simple names, since a source gives no more.
    pub parameter_types: Vec<String>,
    /// Empty if they are not known.
    pub parameter_names: Vec<String>,
    /// `None` for `void`, a type variable, or a method known only from its source.
    pub returns: Option<String>,
    pub throws: Vec<String>,
    pub is_varargs: bool,
    /// Its generic signature, if it has one.
    pub generics: Option<String>,
}

impl ClassFile {
    pub fn outline(&self) -> Result<Outline> {
        let class = self.parse()?;
        let written = class
            .methods
            .iter()
            .filter(|method| !method.access_flags.contains(MethodAccessFlags::SYNTHETIC));
        let constants = class.fields.iter().filter(|field| {
            field
                .access_flags
                .contains(FieldAccessFlags::STATIC | FieldAccessFlags::FINAL)
        });
        Ok(Outline {
            constants: constants.map(|field| field.name.to_string()).collect(),
            superclass: class
                .super_class
                .as_ref()
                .map(|name| name.replace('/', ".")),
            interfaces: class
                .interfaces
                .iter()
                .map(|name| name.replace('/', "."))
                .collect(),
            is_abstract: class.access_flags.contains(ClassAccessFlags::ABSTRACT),
            methods: written.map(compiled_member).collect(),
            fields: class
                .fields
                .iter()
                .map(|field| (field.name.to_string(), type_name(&field.descriptor)))
                .collect(),
        })
    }
}

fn compiled_member(method: &MethodInfo) -> Member {
    let parameters = &method.descriptor.parameters;
    let mut member = Member {
        name: method.name.to_string(),
        parameter_types: parameters
            .iter()
            .map(|parameter| erased(&type_name(parameter)))
            .collect(),
        is_varargs: method.access_flags.contains(MethodAccessFlags::VARARGS),
        ..Member::default()
    };
    if let ReturnDescriptor::Return(returned) = &method.descriptor.return_type {
        member.returns = Some(type_name(returned));
    }
    for attribute in &method.attributes {
        match &attribute.data {
            AttributeData::Exceptions(names) => {
                member.throws = names.iter().map(|name| name.replace('/', ".")).collect()
            }
            AttributeData::Signature(signature) => member.generics = Some(signature.to_string()),
            AttributeData::MethodParameters(all) => {
                member.parameter_names = all
                    .iter()
                    .filter_map(|one| Some(one.name.as_ref()?.to_string()))
                    .collect()
            }
            AttributeData::Code(code) => {
                for inner in &code.attributes {
                    if let AttributeData::LocalVariableTable(table) = &inner.data {
                        let mut first: Vec<_> = table
                            .iter()
                            .filter(|local| local.start_pc == 0 && local.name != "this")
                            .collect();
                        first.sort_by_key(|local| local.index);
                        member.parameter_names = first
                            .iter()
                            .take(parameters.len())
                            .map(|local| local.name.to_string())
                            .collect();
                    }
                }
            }
            _ => {}
        }
    }
    if member.parameter_names.len() != parameters.len() {
        member.parameter_names.clear();
    }
    let returns_a_variable = |signature: &String| {
        signature
            .rsplit(')')
            .next()
            .is_some_and(|end| end.trim_start_matches('[').starts_with('T'))
    };
    if member.generics.as_ref().is_some_and(returns_a_variable) {
        member.returns = None;
    }
    member
}

/// The methods of a class's declaration.
pub fn written_members(class: Node) -> Vec<Member> {
    let own = class
        .descendants()
        .filter_map(Method::from_node)
        .filter(|method| method.owner() == Some(class));
    let member = |method: Method| {
        let name = if method.node.kind() == "method_declaration" {
            method.name()
        } else {
            CONSTRUCTOR
        };
        let mut member = Member {
            name: name.to_owned(),
            ..Member::default()
        };
        for parameter in method
            .node
            .field("parameters")
            .into_iter()
            .flat_map(Node::named_children)
        {
            member.is_varargs = parameter.kind() == "spread_parameter";
            member.parameter_types.push(parameter_type(parameter));
            let declared = match parameter.named_children().last() {
                Some(declarator) if member.is_varargs => declarator,
                _ => parameter,
            };
            member.parameter_names.push(declared.name().to_owned());
        }
        member
    };
    own.map(member).collect()
}

/// The [`erased`] type of a declared parameter, with `[]` for `...`.
pub fn parameter_type(parameter: Node) -> String {
    let written = parameter
        .named_children()
        .find(|part| part.kind() != "modifiers")
        .map_or("", Node::text);
    let spread = if parameter.kind() == "spread_parameter" {
        "[]"
    } else {
        ""
    };
    erased(&format!(
        "{written}{}",
        parameter.field("dimensions").map_or(spread, Node::text)
    ))
}

/// A type's simple name and its brackets: `Entry[]`, from `java.util.Map$Entry[]` or `Map.Entry<K,
/// V>[]`.
pub fn erased(written: &str) -> String {
    let raw = simple_type(written)
        .split('[')
        .next()
        .and_then(|name| name.rsplit('$').next())
        .unwrap_or_default();
    raw.trim().to_owned()
        + &"[]".repeat(
            written
                .rsplit('>')
                .next()
                .unwrap_or(written)
                .matches('[')
                .count(),
        )
}

fn type_name(descriptor: &FieldDescriptor) -> String {
    let element = match &descriptor.field_type {
        FieldType::Object(class) => &class.replace('/', "."),
        FieldType::Byte => "byte",
        FieldType::Char => "char",
        FieldType::Double => "double",
        FieldType::Float => "float",
        FieldType::Integer => "int",
        FieldType::Long => "long",
        FieldType::Short => "short",
        FieldType::Boolean => "boolean",
    };
    element.to_owned() + &"[]".repeat(descriptor.dimensions.into())
}
