use irvet_attributor::{Feature, Options, OptionsError};

#[test]
fn options_pick_features() {
    let allowed = |text: &str| {
        let options: Options = text.parse().unwrap();
        Feature::ALL.iter().copied().filter(|&feature| options.allows(feature)).collect::<Vec<_>>()
    };
    assert_eq!(allowed(""), Feature::ALL);
    assert_eq!(allowed("only=nonnull;align"), [Feature::NonNull, Feature::Align]);
    assert_eq!(allowed("only=privatize;memory;no-rewrite"), [Feature::Memory]);
    assert_eq!("no-rewrite".parse(), Ok(Options::no_rewrite()));
}

#[test]
fn a_wrong_option_is_named() {
    assert_eq!("nonnull".parse::<Options>(), Err(OptionsError::UnknownOption("nonnull".into())));
    let message = "only=nonul".parse::<Options>().unwrap_err().to_string();
    assert!(
        message.starts_with("`nonul` is no deduction") && message.contains("nonnull"),
        "{message}"
    );
}
