//! A printed module reads back as a valid module that prints the same.

use irvet_ir::{Module, Reader};

use crate::report::diff;
use crate::subject::{SubjectError, without_names};
use crate::{Examination, Fault, Pipeline, Tester};

pub(super) fn examine(
    _: &mut Tester,
    _: &Pipeline,
    module: &Module,
) -> Result<Examination, SubjectError> {
    let text = module.to_string();
    let reader = Reader { dialect: Some(module.dialect), ..Reader::default() };
    let fault = match reader.read(&text).map(|(again, _)| again.to_string()) {
        Ok(again) if again == text => return Ok(Examination::passed()),
        Ok(again) => Fault::disagreement("the text changes", diff::unified(&text, &again)),
        Err(error) => Fault::disagreement(
            format!("the text is unreadable: {}", without_names(&error.to_string())),
            error.render("src.ll", &text),
        ),
    };
    Ok(Examination::failed(fault))
}
