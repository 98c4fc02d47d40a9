//! The page's files, compiled in.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

macro_rules! files {
    ($($name:literal)*) => {
        &[$((concat!("/", $name), include_str!(concat!("page/", $name)))),*]
    };
}

const FILES: [(&str, &[(&str, &str)]); 4] = [
    ("text/html", &[("/", include_str!("page/index.html"))]),
    ("image/svg+xml", files!["icon.svg"]),
    (
        "text/css",
        files!["detail.css" "layout.css" "panel.css" "results.css" "theme.css"],
    ),
    (
        "text/javascript",
        files![
            "address.js" "api.js" "conditions.js" "crop.js" "detail.js" "dom.js" "example.js"
            "explanation.js" "filter.js" "fusion.js" "grid.js" "main.js" "marks.js" "picture.js"
            "results.js" "status.js" "tile.js" "upload.js"
        ],
    ),
];

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let mut router = Router::new();
    for (kind, files) in FILES {
        for &(path, text) in files {
            let file = ([(CONTENT_TYPE, format!("{kind}; charset=utf-8"))], text);
            router = router.route(path, get(file));
        }
    }
    router
}
