//! A headless browser that opens pages from disk, in a window of a small laptop's width.

mod chromium;
mod firefox;

use std::path::Path;

use serde_json::{Value, json};

use self::{chromium::Chromium, firefox::Firefox};
use crate::project::*;

const WIDTH: u32 = 1280;

/// Holds back the browser's answer about locks until `register()` is called, and counts how often
/// the page asks for a storage.
const LATE_REGISTRATION: &str = "<script>
    navigator.locks.query = () => new Promise(resolve => window.register = resolve);
    window.storageUses = 0;
    for (const name of ['localStorage', 'sessionStorage']) {
        const { get } = Object.getOwnPropertyDescriptor(window, name);
        Object.defineProperty(window, name, { get: () => (storageUses++, get.call(window)) });
    }
</script>";

pub struct Browser {
    pub name: &'static str,
    driver: Box<dyn Driver>,
}

/// WebDriver's commands, under the names that Firefox has for them.
#[derive(Debug)]
enum Request {
    Navigate,
    Back,
    Refresh,
    FindElement,
    ElementClick,
    ElementSendKeys,
    ExecuteScript,
    SetWindowRect,
    NewWindow,
    SwitchToWindow,
}

trait Driver {
    /// A request about an element has that element's `id` in its body.
    fn send(&self, request: Request, body: Value) -> Value;
}

impl Browser {
    pub fn chromium(project: &Project) -> Self {
        Self::new("Chromium", Chromium::start(project))
    }

    /// Chromium, then Firefox. Each is started when it is asked for.
    pub fn each(project: &Project) -> impl Iterator<Item = Self> {
        let firefox = |project: &Project| Self::new("Firefox", Firefox::start(project));
        [Self::chromium, firefox]
            .into_iter()
            .map(|start| start(project))
    }

    fn new(name: &'static str, driver: impl Driver + 'static) -> Self {
        println!("in {name}");
        driver.send(
            Request::SetWindowRect,
            json!({"width": WIDTH, "height": 800}),
        );
        Self {
            name,
            driver: Box::new(driver),
        }
    }

    pub fn open(&self, page: &Path) {
        for url in [
            "about:blank".to_owned(),
            format!("file://{}", page.display()),
        ] {
            self.driver.send(Request::Navigate, json!({"url": url}));
        }
    }

    /// Returns the tab's handle.
    pub fn open_in_new_tab(&self, page: &Path) -> Value {
        let tab = self.driver.send(Request::NewWindow, json!({"type": "tab"}))["handle"].take();
        self.switch_to(&tab);
        self.open(page);
        tab
    }

    pub fn switch_to(&self, tab: &Value) {
        self.driver
            .send(Request::SwitchToWindow, json!({"handle": tab}));
    }

    pub fn back(&self) {
        self.driver.send(Request::Back, json!({}));
    }

    pub fn reload(&self) {
        self.driver.send(Request::Refresh, json!({}));
    }

    pub fn click(&self, selector: &str) {
        self.driver
            .send(Request::ElementClick, json!({"id": self.find(selector)}));
    }

    pub fn write(&self, selector: &str, text: &str) {
        let body = json!({"id": self.find(selector), "text": text});
        self.driver.send(Request::ElementSendKeys, body);
    }

    /// Waits until there is such an element.
    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).remove(0)
    }

    /// Of every such element. It waits until there is one.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.find(selector);
        let all = format!(
            "[...document.querySelectorAll({})].map(it => it.textContent)",
            json!(selector)
        );
        serde_json::from_value(self.evaluate(&all)).unwrap()
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        let body = json!({"script": format!("return {expression}"), "args": []});
        self.driver.send(Request::ExecuteScript, body)
    }

    #[track_caller]
    pub fn wait_until(&self, condition: &str) {
        wait_for(condition, 20, || {
            (self.evaluate(condition) == true).then_some(())
        });
    }

    /// The text of a file that the page has downloaded.
    pub fn download(&self, project: &Project, name: &str) -> String {
        let file = project.path(format!("downloads/{}/{name}", self.name));
        wait_for("the download", 30, || {
            std::fs::read_to_string(&file)
                .ok()
                .filter(|text| !text.is_empty())
        })
    }

    /// Nothing in view may need scrolling sideways.
    #[track_caller]
    pub fn assert_all_fits(&self) {
        assert!(self.evaluate("innerWidth").as_u64() <= Some(WIDTH.into()));
        let too_wide = "[document.documentElement, ...document.querySelectorAll('.scroll, #diff')]\
                        .filter(it => it.scrollWidth > it.clientWidth).map(it => it.textContent.slice(0, 200))";
        assert_eq!(self.evaluate(too_wide), json!([]));
    }

    /// Chromium loses what a page stores too early, but only in a few loads of a hundred. So this
    /// opens a copy of the page whose registration is late every time.
    #[track_caller]
    pub fn assert_waits_for_storage(&self, project: &Project, page: &str) {
        let copy = format!("{page}.late.html");
        let late_title = format!("{LATE_REGISTRATION}<title>");
        project.write(
            &copy,
            project.read(page).replacen("<title>", &late_title, 1),
        );
        self.open(&project.path(&copy));
        self.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
        assert_eq!(self.evaluate("storageUses"), 0);
        self.evaluate("register()");
        self.wait_until("storageUses > 0");
    }

    fn find(&self, selector: &str) -> Value {
        let body = json!({"using": "css selector", "value": selector});
        let found = self.driver.send(Request::FindElement, body);
        found.as_object().unwrap().values().next().unwrap().clone()
    }
}
