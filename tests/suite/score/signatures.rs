//! A signature's rounding and its bytes.

use fastrand::Rng;
use tantivy_likeness::signature::SignatureError;
use tantivy_likeness::{Descriptor, Fusion, ImageQuery, Signature};

use crate::random;

#[test]
fn rounding_keeps_each_vector_to_a_few_percent() {
    let mut rng = Rng::with_seed(9);
    let length = |vector: &[f32]| vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    for metric in random::metrics() {
        let given = random::regions(&mut rng, &metric);
        let signature = Descriptor::vectors("any", metric)
            .signature(&given)
            .unwrap();
        let total: f32 = given.iter().map(|region| region.size).sum();
        assert_eq!(signature.regions().len(), given.len());
        for (kept, given) in signature.regions().iter().zip(&given) {
            let scale = if metric.is_cosine() {
                length(&given.vector)
            } else {
                1.0
            };
            let errors = kept
                .vector
                .iter()
                .zip(&given.vector)
                .map(|(a, b)| a - b / scale);
            assert!(length(&Vec::from_iter(errors)) < 0.02 * length(&kept.vector));
            assert!((kept.size - given.size / total).abs() < 1e-6);
            assert!((kept.bounds.x - given.bounds.x).abs() < 1e-4);
        }
    }
}

#[test]
fn bytes_come_back_whole_and_damaged_ones_never_give_an_invalid_signature() {
    let mut rng = Rng::with_seed(10);
    for metric in random::metrics() {
        let signature = random::signatures(&mut rng, &random::descriptor(metric), 1).remove(0);
        let sound = signature.to_bytes();
        assert_eq!(Signature::from_bytes(&sound).unwrap(), signature);
        for _ in 0..1500 {
            let (mut bytes, at) = (sound.clone(), rng.usize(..sound.len()));
            assert!(Signature::from_bytes(&bytes[..at]).is_err());
            bytes[at] = [0, 0x7f, 0xff, rng.u8(..)][rng.usize(..4)];
            if let Ok(damaged) = Signature::from_bytes(&bytes) {
                let query = ImageQuery::new(&damaged).fused(Fusion::default()).unwrap();
                assert!((0.0..=1.0).contains(&query.score(&damaged).unwrap()));
            }
        }
    }
}

#[test]
fn a_newer_version_says_to_upgrade() {
    assert_eq!(
        Signature::from_bytes(b"LKS\x03"),
        Err(SignatureError::NewerVersion(3))
    );
}
