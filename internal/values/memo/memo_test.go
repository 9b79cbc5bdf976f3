package memo

import (
	"strconv"
	"sync"
	"testing"
)

func TestWorkersAgree(t *testing.T) {
	var squares Table[int, int]
	var numbers Numbers[int]
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for i := range 3000 {
				hash := Mix(0, uint64(i/3)) // three keys collide on each
				known := squares.Find(hash, &i)
				if known == nil {
					known = squares.Add(hash, i, i*i)
				}
				number := numbers.Of([]byte(strconv.Itoa(i)), func() int { return i })
				if *known != i*i || squares.Find(hash, &i) != known || number == 0 || *numbers.At(number) != i {
					t.Errorf("%d has the square %d, and the number of %d", i, *known, *numbers.At(number))
					return
				}
			}
		})
	}
	wg.Wait()
}
