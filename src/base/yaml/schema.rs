//! JSON schemas that accept what our reader of YAML does.

use std::{borrow::Cow, str::FromStr};

use schemars::{
    JsonSchema, Schema, SchemaGenerator,
    generate::SchemaSettings,
    json_schema,
    transform::{RecursiveTransform, Transform},
};
use serde_json::{Value, json};
use strum::VariantNames;

use super::List;

/// A schema that stands alone, from the parts that `build` asks the generator for.
pub fn whole(build: impl FnOnce(&mut SchemaGenerator) -> Schema) -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let dialect = json!(settings.meta_schema);
    let mut generator = settings.into_generator();
    let mut schema = build(&mut generator);
    // What holds itself, as a chain holds approaches, cannot be written in place.
    schema.insert(
        "definitions".into(),
        generator.take_definitions(false).into(),
    );
    RecursiveTransform(loosen).transform(&mut schema);
    schema.insert("$schema".into(), dialect);
    schema
}

/// Where we read text, `17` and `true` need no quotes.
fn loosen(schema: &mut Schema) {
    if let Some(types) = schema.get_mut("type") {
        let all = types
            .as_array()
            .cloned()
            .unwrap_or_else(|| vec![types.clone()]);
        if all.contains(&json!("string")) {
            *types = [all, vec![json!("number"), json!("boolean")]]
                .concat()
                .into();
        }
    }
    // They tell how we store the settings, and not what a missing key means.
    schema.remove("default");
    schema.remove("writeOnly");
}

pub fn of_keywords<T: FromStr + VariantNames>() -> Schema {
    let shorthand = "true".parse::<T>().is_ok().then_some(Value::Bool(true));
    json_schema!({"enum": T::VARIANTS.iter().map(|name| json!(name)).chain(shorthand).collect::<Vec<_>>()})
}

impl<T: JsonSchema> JsonSchema for List<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("List of {}", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()]})
    }
}
