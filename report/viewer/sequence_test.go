package viewer_test

import (
	"github.com/chromedp/chromedp/kb"

	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
)

// arrowEnds is a script that gives each arrow's fate, and the lane and the row nearest to each of its ends.
const arrowEnds = `[...document.querySelectorAll('.message')].map((arrow) => {
	const [line, origin] = [arrow.firstChild, arrow.ownerSVGElement.getBoundingClientRect()];
	const place = (length) => {
		const { x, y } = line.getPointAtLength(length);
		const lane = [...document.querySelectorAll('.lanes div')].find((node) => node.getBoundingClientRect().right > origin.left + x);
		return lane.title + '@' + [...document.querySelectorAll('.moment')].findIndex((node) => node.getBoundingClientRect().bottom > origin.top + y);
	};
	return place(0) + ' ' + arrow.classList[1] + ' ' + place(line.getTotalLength());
}).sort().join('; ')`

func drawsMessages(b tab) {
	b.open(tracePage(b, sample.Protocol()), "")
	b.shows(".lanes div", "door 2", "door 10", "server")
	b.expect(arrowEnds, "door 10@0 delivered server@1; door 2@4 delivered door 2@6; door 2@5 sent server@5; "+
		"server@2 delivered door 2@4; server@2 delivered door 2@5; server@2 lost door 10@3")
	b.shows(".moment .action", "Start", "1 gets hello", "2 grant", "3 lost: open(7)", "4 gets open(7)", "5 gets again open(7)", "6 gets relock")
	b.press(kb.ArrowLeft)
	b.shows(".exchange li", "open(7) from server to door 2: delivered as a duplicate, sent in step 2",
		"opened from door 2 to server: sent, still in flight at the end")
	b.click(".exchange li button")
	b.shows(".status, .exchange li", "Step 2 of 6",
		"open(7) from server to door 10: sent, lost in step 3", "open(7) from server to door 2: sent, delivered in step 4")
	b.expect("document.querySelectorAll('.message.chosen').length", "3")
}
