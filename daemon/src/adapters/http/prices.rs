//! A fetch of prices as HTTP requests.

use bytes::Bytes;
use hearth_climate::PriceSlot;
use hearth_config::{PriceFormat, Url};
use hyper::{
    Method, Request, StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
};

use super::{Client, failure::Failure};
use crate::gateway::{FetchFailure, FetchedPrices, LARGEST_PAYLOAD, PriceRequest, read_page};

const MOST_PAGES: usize = 20;
const TIBBER_QUERY: &str = "{\"query\": \"{ viewer { homes { id currentSubscription { \
    priceInfo(resolution: QUARTER_HOURLY) { today { startsAt total currency } \
    tomorrow { startsAt total currency } } } } } }\"}";

/// It ends at the first failure, and keeps the days that were read before it.
pub(super) async fn fetch(request: &PriceRequest) -> FetchedPrices {
    let (client, mut fetched) = (Client::default(), FetchedPrices::default());
    for url in &request.urls {
        match pages(&client, request, url.clone()).await {
            Ok(pages) => fetched.pages.extend(pages),
            Err(failure) => {
                fetched.failure = Some(failure);
                break;
            }
        }
    }
    fetched
}

async fn pages(
    client: &Client,
    request: &PriceRequest,
    mut url: Url,
) -> Result<Vec<Vec<PriceSlot>>, FetchFailure> {
    let mut pages = Vec::new();
    while let Some(body) = get(client, request, &url).await? {
        let text = String::from_utf8_lossy(&body);
        let page = read_page(&request.feed, &request.currency, &text, request.now)
            .map_err(FetchFailure::junk)?;
        // The newest page comes first, and the older ones go back for years.
        let reaches_past = page.slots.first().is_none_or(|it| it.end <= request.now);
        pages.push(page.slots);
        let Some(next) = page.next.filter(|_| !reaches_past) else {
            break;
        };
        if pages.len() == MOST_PAGES {
            return Err(FetchFailure::junk(format!(
                "it has over {MOST_PAGES} pages"
            )));
        }
        url = (url.follow(&next))
            .ok_or_else(|| FetchFailure::junk("its next page is on another server".into()))?;
    }
    Ok(pages)
}

/// `None` if the day is not published yet.
async fn get(client: &Client, request: &PriceRequest, url: &Url) -> Result<Option<Bytes>, Failure> {
    let head = Request::builder().header(ACCEPT, "application/json");
    let (head, body) = match request.feed.format {
        PriceFormat::Tibber => (
            (head.method(Method::POST)).header(CONTENT_TYPE, "application/json"),
            TIBBER_QUERY,
        ),
        _ => (head, ""),
    };
    match client
        .send(url, request.token.as_ref(), head, body.into())
        .await
    {
        Ok(reply) => Ok(Some(reply.read(LARGEST_PAYLOAD).await?).filter(|it| !it.is_empty())),
        Err(Failure::Status(StatusCode::NOT_FOUND, _)) if request.is_dated => Ok(None),
        Err(failure) => Err(failure),
    }
}
