//! Keywords and the like from XMP, IPTC, EXIF and sidecars.

use image::ImageFormat;

use super::album::{Album, bag, picture, subjects, xmp};

/// A JPEG with these marker segments.
pub fn jpeg(segments: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let plain = picture(1, ImageFormat::Jpeg);
    let mut bytes = plain[..2].to_vec();
    for (marker, data) in segments {
        bytes.extend([0xff, *marker]);
        bytes.extend((data.len() as u16 + 2).to_be_bytes());
        bytes.extend(data);
    }
    [&bytes, &plain[2..]].concat()
}

pub fn xmp_segment(packet: &str) -> (u8, Vec<u8>) {
    (
        0xe1,
        [b"http://ns.adobe.com/xap/1.0/\0", packet.as_bytes()].concat(),
    )
}

/// IPTC's application record, with each data set by its number.
pub fn iptc_segment(sets: &[(u8, &[u8])]) -> (u8, Vec<u8>) {
    let set =
        |&(number, value): &(u8, &[u8])| [&[0x1c, 2, number, 0, value.len() as u8], value].concat();
    let sets = Vec::from_iter(sets.iter().flat_map(set));
    let length = (sets.len() as u32).to_be_bytes();
    (
        0xed,
        [&b"Photoshop 3.0\08BIM\x04\x04\0\0"[..], &length, &sets].concat(),
    )
}

pub fn exif_segment() -> (u8, Vec<u8>) {
    use exif::{Context, Field, In, Tag, Value};
    let text = |text: &str| Value::Ascii(vec![text.into()]);
    let wide = |text: &str| Value::Byte(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    let fields = [
        (Tag::ImageDescription, text("Low tide")),
        (Tag::Artist, text("Camera owner")),
        (Tag::DateTimeOriginal, text("2019:06:30 18:45:00")),
        (Tag(Context::Tiff, 0x4746), Value::Short(vec![2])),
        (Tag(Context::Tiff, 0x9c9e), wide("coast;mud\0")),
    ];
    let fields = fields.map(|(tag, value)| Field {
        tag,
        ifd_num: In::PRIMARY,
        value,
    });
    let (mut writer, mut block) = (
        exif::experimental::Writer::new(),
        std::io::Cursor::new(Vec::new()),
    );
    fields.iter().for_each(|field| writer.push_field(field));
    writer.write(&mut block, true).unwrap();
    (0xe1, [b"Exif\0\0", &block.into_inner()[..]].concat())
}

#[test]
fn each_origin_is_read_and_keywords_are_their_union() {
    let properties = [
        bag("dc:subject", &["Heron", "dusk"]),
        bag("lr:hierarchicalSubject", &["Nature|Birds|Heron"]),
        bag("digiKam:TagsList", &["Places/Wadden Sea"]),
        r#"<dc:title><rdf:Alt><rdf:li xml:lang="nl">Reiger</rdf:li>
           <rdf:li xml:lang="x-default">Grey &amp; still</rdf:li></rdf:Alt></dc:title>"#
            .to_owned(),
        "<xmp:Rating>4</xmp:Rating>".to_owned(),
    ];
    let iptc = iptc_segment(&[
        (25, b"heron"),
        (25, b"caf\xe9"),
        (80, b"Agency"),
        (55, b"20180102"),
    ]);
    let album = Album::new();
    album.write(
        "p/all.jpg",
        jpeg(&[
            exif_segment(),
            xmp_segment(&xmp(&properties.concat())),
            iptc.clone(),
        ]),
    );
    album.write("p/exif.jpg", jpeg(&[exif_segment()]));
    album.write("p/iptc.jpg", jpeg(&[iptc]));
    album.sync("p");

    let all = &album.photos("name:all")[0];
    assert_eq!(
        all.keywords,
        [
            "Heron",
            "dusk",
            "Nature",
            "Birds",
            "Places",
            "Wadden Sea",
            "café",
            "coast",
            "mud"
        ]
    );
    let texts = [&all.title, &all.description, &all.creator, &all.taken]
        .map(|text| text.as_deref().unwrap());
    assert_eq!(
        texts,
        ["Grey & still", "Low tide", "Agency", "2019-06-30T18:45:00"]
    );
    for (filter, expected) in [
        ("Birds", "p/all.jpg"),
        (
            "title:still description:tide creator:agency rating:>=4",
            "p/all.jpg",
        ),
        ("creator:owner rating:2", "p/exif.jpg"),
        ("taken:2019", "p/all.jpg p/exif.jpg"),
        ("taken:>2019-06", ""),
        ("taken:>2019-05", "p/all.jpg p/exif.jpg"),
        ("taken:2018-01-02 cafe width:12 height:<9", "p/iptc.jpg"),
        ("NOT rating:*", "p/iptc.jpg"),
    ] {
        assert_eq!(album.find(filter), expected, "{filter}");
    }
}

#[test]
fn sidecars_of_both_habits_are_read_and_their_edits_need_no_picture() {
    let album = Album::new();
    album.paint_all("p", 1..=3);
    album.write("p/1.xmp", subjects(&["lightroom"]));
    album.write("p/2.bmp.XMP", subjects(&["darktable"]));
    album.sync("p");
    assert_eq!(
        (album.find("lightroom"), album.find("darktable")),
        ("p/1.bmp".into(), "p/2.bmp".into())
    );

    album.write("p/1.xmp", subjects(&["edited"]));
    album.delete("p/2.bmp.XMP");
    let dated = xmp("<exif:DateTimeOriginal>2019-12-31T23:30:00-08:00</exif:DateTimeOriginal>");
    album.write(
        "p/3.xmp",
        dated.replace("rdf:about", r#"xmp:Rating="-1" rdf:about"#),
    );
    assert_eq!(album.sync("p").counts(), ([0, 3, 0, 0], 0));
    assert_eq!(album.find("edited OR lightroom OR darktable"), "p/1.bmp");
    assert_eq!(album.find("rating:-1 taken:2019"), "p/3.bmp");
}

#[test]
fn a_damaged_sidecar_is_named_and_the_photo_keeps_its_keywords() {
    let album = Album::new();
    album.paint("p/1.bmp", 1);
    album.write("p/1.xmp", subjects(&["heron"]));
    album.sync("p");
    album.write("p/1.xmp", &subjects(&["egret"])[..200]);
    for _ in 0..2 {
        let skipped = album.sync("p").skipped;
        assert!(
            skipped[0].path.ends_with("1.xmp") && skipped[0].reason.contains("XML"),
            "{skipped:?}"
        );
        assert_eq!(album.find("heron"), "p/1.bmp");
    }
}

#[test]
fn case_accents_and_script_do_not_stand_in_the_way() {
    let album = Album::new();
    album.paint_all("p", 1..=4);
    album.paint("p/Summer 2019/IMG_0042-beach.bmp", 5);
    album.write(
        "p/1.xmp",
        subjects(&["New York", "Zu\u{308}rich", "Straße", "ΕΛΛΆΔΑ", "Łódź"]),
    );
    album.write(
        "p/2.xmp",
        subjects(&["New York City", "東京タワー", "서울에서"]),
    );
    album.write("p/3.xmp", subjects(&["new", "York", "京都", "Ёлка"]));
    album.write("p/4.xmp", subjects(&["東", "京"]));
    album.sync("p");
    for (filter, expected) in [
        ("keyword:\"new york\"", "p/1.bmp"),
        ("keywords:\"New York\"", "p/1.bmp p/2.bmp"),
        ("new york", "p/1.bmp p/2.bmp p/3.bmp"),
        (
            "ZÜRICH zurich strasse ελλαδα lodz keyword:Zürich",
            "p/1.bmp",
        ),
        ("東京", "p/2.bmp"),
        ("タワー ﾀﾜｰ 서울", "p/2.bmp"),
        ("keywords:京都 ёлка", "p/3.bmp"),
        (
            "summer 2019 beach folder:\"summer 2019\" name:img_0042",
            "p/Summer 2019/IMG_0042-beach.bmp",
        ),
    ] {
        assert_eq!(album.find(filter), expected, "{filter}");
    }
}

#[test]
#[ignore = "reads public photos"]
fn real_files_have_the_keywords_that_exiftool_reads() {
    let album = Album::new();
    let files = [
        (
            "keywords/blue-square.jpg",
            "XMP;Blue Square;test file;Photoshop;.jpg",
        ),
        ("keywords/nikon-d1x.jpg", "Woodworking"),
        ("keywords/picasa.jpg", "Frost;Yard"),
        (
            "pillow/iptc.jpg",
            "HvK;2006;summer;July;holiday;Hungary;Budapest",
        ),
    ];
    let paths = files
        .iter()
        .map(|(path, _)| crate::data().join("formats").join(path));
    album.sync_with(paths.fold(album.options(""), |options, path| options.path(path)));
    let found = Vec::from_iter(
        album
            .photos("")
            .iter()
            .map(|photo| photo.keywords.join(";")),
    );
    assert_eq!(found, files.map(|(_, keywords)| keywords));
}

#[test]
#[ignore = "reads public photos"]
fn corel_5k_has_967_skies_without_a_city() {
    let (album, corel) = (Album::new(), crate::data().join("corel-5k"));
    let run = album.sync_with(
        album
            .options("")
            .path(&corel)
            .metadata(corel.join("keywords.csv")),
    );
    assert_eq!(
        (run.summary.photos, run.summary.metadata[0].unmatched),
        (4999, 0)
    );
    assert_eq!(
        album.photos("keywords:sky AND NOT keywords:city").len(),
        967
    );
}
