//! Keywords and the like from XMP, IPTC, EXIF and sidecars.

use image::ImageFormat;

use tantivy_likeness::library::Photo;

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

pub fn xmp_segment(packet: impl AsRef<[u8]>) -> (u8, Vec<u8>) {
    (
        0xe1,
        [b"http://ns.adobe.com/xap/1.0/\0", packet.as_ref()].concat(),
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
fn each_origin_is_read() {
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
            xmp_segment(xmp(&properties.concat())),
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
            "coast",
            "mud"
        ]
    );
    let texts = [&all.title, &all.description, &all.creator, &all.taken]
        .map(|text| text.as_deref().unwrap());
    assert_eq!(
        texts,
        [
            "Grey & still",
            "Low tide",
            "Camera owner",
            "2019-06-30T18:45:00"
        ]
    );
    for (filter, expected) in [
        ("Birds", "p/all.jpg"),
        (
            "title:still description:tide creator:owner rating:>=4",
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

/// What a library makes of a JPEG with these segments, beside a sidecar if one is given.
fn read(segments: &[(u8, Vec<u8>)], sidecar: Option<(&str, &[u8])>) -> Photo {
    let album = Album::new();
    album.write("p/a.jpg", jpeg(segments));
    if let Some((name, content)) = sidecar {
        album.write(format!("p/{name}"), content);
    }
    let skipped = album.sync("p").skipped;
    assert!(skipped.is_empty(), "{skipped:?}");
    album.photos("").remove(0)
}

fn photoshop(name: &str, value: &str) -> String {
    format!(r#"<p:{name} xmlns:p="http://ns.adobe.com/photoshop/1.0/">{value}</p:{name}>"#)
}

/// The keywords are those that ExifTool 12.57 gives as `MWG:Keywords`, but for the last two cases.
#[test]
fn xmp_is_believed_unless_the_iptc_has_changed_since() {
    // The MD5 of the one record `old`, from `md5sum`.
    const IN_STEP: u128 = 0x84edfae28a7b4a2e96a16bc782f69e4a;
    let long = "long ".repeat(14) + "one";
    let xmp = xmp_segment(subjects(&[&long, "Łódź"]));
    let noted = |keywords: &[&[u8]], digest: Option<u128>| {
        let (marker, mut data) = iptc_segment(&Vec::from_iter(keywords.iter().map(|&it| (25, it))));
        data.resize(data.len().next_multiple_of(2), 0);
        if let Some(digest) = digest {
            data.extend([&b"8BIM\x04\x25\0\0\0\0\0\x10"[..], &digest.to_be_bytes()].concat());
        }
        (marker, data)
    };
    let cut = &long.as_bytes()[..64];
    for (iptc, expected) in [
        (noted(&[b"old"], None), [&*long, "Łódź"]),
        (noted(&[b"old"], Some(IN_STEP)), [&*long, "Łódź"]),
        (noted(&[cut, b"new"], Some(IN_STEP)), [&*long, "new"]),
        (noted(&[b"?\xf3d?", b"new"], Some(IN_STEP)), ["Łódź", "new"]),
        (noted(&[], Some(IN_STEP)), [&*long, "Łódź"]),
    ] {
        assert_eq!(read(&[xmp.clone(), iptc], None).keywords, expected);
    }
}

#[test]
fn text_is_read_in_whichever_encoding_it_has() {
    for text in ["Köln €".as_bytes(), b"K\xf6ln \x80"] {
        // EXIF's old type of text and its new one.
        for kind in [2, 129] {
            let entry = [0x0e, 0x01, kind, 0, text.len() as u8, 0, 0, 0, 26, 0, 0, 0];
            let exif = [&b"Exif\0\0II*\0\x08\0\0\0\x01\0"[..], &entry, &[0; 4], text].concat();
            let photo = read(&[(0xe1, exif), iptc_segment(&[(25, text)])], None);
            assert_eq!(photo.keywords, ["Köln €"]);
            assert_eq!(photo.description.unwrap(), "Köln €");
        }
    }
    let old = [
        &b"\xcc\xee\xf1\xea\xe2\xe0"[..],
        b"\x93\x8c\x8b\x9e",
        b"Li\xe8ge",
        b"Troms\xf8",
    ];
    let photo = read(&[iptc_segment(&old.map(|word| (25, word)))], None);
    assert_eq!(photo.keywords, ["Москва", "東京", "Liège", "Tromsø"]);
    let marked = format!("\u{feff}{}", subjects(&["Łódź"]));
    let wide = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_be_bytes));
    assert_eq!(read(&[], Some(("a.xmp", &wide))).keywords, ["Łódź"]);
}

#[test]
fn one_bad_byte_or_escape_loses_no_keyword() {
    let packet = subjects(&["Łódź &amp; more", "a@b"]);
    let (before, after) = packet.split_once('@').unwrap();
    for (slip, reading) in [
        (&b"\xe9"[..], "é"),
        (b"\0", " "),
        (b"\x1b", " "),
        (b" & ", " & "),
        (b"&nbsp;", "&nbsp;"),
        (b"&#1;", "&#1;"),
        (b" < ", " < "),
        (b"<br>", "<br>"),
    ] {
        let packet = [before.as_bytes(), slip, after.as_bytes(), b"\0\xff"].concat();
        for photo in [
            read(&[xmp_segment(&packet)], None),
            read(&[], Some(("a.xmp", &packet))),
        ] {
            assert_eq!(photo.keywords, ["Łódź & more", &format!("a{reading}b")]);
        }
    }
}

#[test]
fn no_damage_around_a_list_of_keywords_loses_it() {
    let list = bag("dc:subject", &["heron"]);
    let packet = xmp(&format!(
        "<xmp:Rating>4</xmp:Rating>{list}<xmp:Label>red</xmp:Label>"
    ));
    let start = packet.find(&list).unwrap();
    // In a namespace's name, a changed letter makes it another namespace.
    let places =
        (packet.find("<xmp:Rating").unwrap()..start).chain(start + list.len()..packet.len());
    let (album, mut random) = (Album::new(), fastrand::Rng::with_seed(2));
    for at in places.clone() {
        let mut packet = packet.clone().into_bytes();
        packet[at] = random.u8(..);
        album.write(format!("p/{at}.jpg"), jpeg(&[xmp_segment(packet)]));
    }
    album.sync("p");
    assert_eq!(album.photos("keyword:heron").len(), places.count());
}

#[test]
fn keywords_are_found_in_every_segment_of_xmp() {
    let parts = |name: &str, keyword: &str| {
        let packet = subjects(&[keyword]).into_bytes();
        [200..packet.len(), 0..200].map(|part| {
            let [length, offset] = [packet.len(), part.start].map(|it| (it as u32).to_be_bytes());
            let label = b"http://ns.adobe.com/xmp/extension/\0";
            (
                0xe1,
                [&label[..], name.as_bytes(), &length, &offset, &packet[part]].concat(),
            )
        })
    };
    let name = "A".repeat(32);
    let note = format!(
        r#"<n:HasExtendedXMP xmlns:n="http://ns.adobe.com/xmp/note/">{name}</n:HasExtendedXMP>"#
    );
    let main = [xmp(&note), subjects(&["second"])].map(xmp_segment);
    let segments = [
        main,
        parts(&"B".repeat(32), "stale"),
        parts(&name, "extended"),
    ];
    assert_eq!(
        read(&segments.concat(), None).keywords,
        ["second", "extended"]
    );
}

#[test]
fn a_programs_own_notes_are_no_keywords() {
    let paths = [
        "darktable|format|jpg",
        "darktable|exported",
        "Trade|exported",
    ];
    let packet = xmp(&[
        bag(
            "dc:subject",
            &[
                "darktable",
                "format",
                "jpg",
                "exported",
                "heron",
                "darktable|changed",
            ],
        ),
        bag("lr:hierarchicalSubject", &paths),
        bag(
            "digiKam:TagsList",
            &["_Digikam_Internal_Tags_/Pick Label None"],
        ),
    ]
    .concat());
    let photo = read(&[], Some(("a.jpg.xmp", packet.as_bytes())));
    assert_eq!(photo.keywords, ["exported", "heron", "Trade"]);
}

#[test]
fn taken_is_the_cameras_clock_and_other_dates_stand_in() {
    let original = |date| format!("<exif:DateTimeOriginal>{date}</exif:DateTimeOriginal>");
    let (saved, created) = (
        "<xmp:CreateDate>2024</xmp:CreateDate>",
        photoshop("DateCreated", "2012"),
    );
    let camera = "2019-06-30T18:45:00";
    for (segments, sidecar, expected) in [
        (vec![exif_segment()], saved.to_owned(), camera),
        (vec![exif_segment()], created.clone(), camera),
        (
            vec![exif_segment()],
            original("2019-07-01T01:45:00Z"),
            camera,
        ),
        (
            vec![exif_segment(), xmp_segment(xmp(&original("2001")))],
            String::new(),
            camera,
        ),
        // A person has corrected the clock.
        (
            vec![exif_segment()],
            original("2019-06-30T19:45:00"),
            "2019-06-30T19:45:00",
        ),
        (vec![xmp_segment(xmp(&created))], saved.to_owned(), "2012"),
        (
            vec![iptc_segment(&[(55, b"19870203")])],
            saved.to_owned(),
            "1987-02-03",
        ),
        (vec![], saved.to_owned(), "2024"),
    ] {
        let photo = read(&segments, Some(("a.xmp", xmp(&sidecar).as_bytes())));
        assert_eq!(photo.taken.unwrap(), expected, "{sidecar}");
    }
}

#[test]
fn a_sidecar_that_is_for_another_file_says_nothing() {
    for (name, extension, expected) in [
        ("a.xmp", "CR2", 2.0),
        ("a.xmp", "JPEG", -1.0),
        ("a.jpg.xmp", "CR2", -1.0),
    ] {
        let sidecar =
            xmp(&(photoshop("SidecarForExtension", extension) + "<xmp:Rating>-1</xmp:Rating>"));
        let photo = read(&[exif_segment()], Some((name, sidecar.as_bytes())));
        assert_eq!(photo.rating, Some(expected));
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
