package puppetdb

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"

	"puppet-impact/internal/source/puppetapi"
)

// A list may be refused, but one that is returned has every row that was there throughout.
func TestPagingLosesNoRowOfAChangingFleet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var present []int
	var churn, limit int
	var withTotal bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Offset, Limit int }
		if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
			t.Error(err)
		}
		// Even rows stay, and odd ones come and go.
		for ; churn > 0 && random.IntN(3) == 0; churn-- {
			row := 2*random.IntN(10) + 1
			if i, found := slices.BinarySearch(present, row); found {
				present = slices.Delete(present, i, i+1)
			} else {
				present = slices.Insert(present, i, row)
			}
		}
		if withTotal {
			w.Header().Set("X-Records", strconv.Itoa(len(present)))
		}
		rest := present[min(asked.Offset, len(present)):]
		if err := json.NewEncoder(w).Encode(rest[:min(asked.Limit, limit, len(rest))]); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	client, err := New(server.URL, puppetapi.Options{})
	if err != nil {
		t.Fatal(err)
	}
	client.pageSize = 5
	for trial := range 100 {
		present = nil
		churn = trial % 5
		limit = 3 + trial%4
		withTotal = trial%3 > 0
		for row := range 20 {
			present = append(present, row)
		}
		calm := churn < listings
		rows, err := client.list(t.Context(), "nodes", active, "certname")
		if err != nil && calm {
			t.Fatalf("trial %d: %v", trial, err)
		}
		var got []string
		for _, row := range rows {
			got = append(got, string(row))
		}
		for row := 0; err == nil && row < 20; row += 2 {
			if i := slices.Index(got, fmt.Sprint(row)); i < 0 || slices.Contains(got[i+1:], got[i]) {
				t.Fatalf("trial %d: %d is not once in %v", trial, row, got)
			}
		}
	}
}

func TestSearchesStayText(t *testing.T) {
	for term, want := range map[string]string{
		`os.name=a"} or {`: `["and",["=","path",["os","name"]],["or",["=","value","a\"} or {"]]]`,
		"cores=4":          `["and",["=","path",["cores"]],["or",["=","value","4"],["=","value",4]]]`,
		"::role::web":      `["and",["=","type","Class"],["=","title","Role::Web"]]`,
	} {
		if _, filter := search(term); string(encode(filter)) != want {
			t.Errorf("%s is %s, want %s", term, encode(filter), want)
		}
	}
}
